"""What acts between particles. Most of these modules load Numba, so import them only once they are needed."""
