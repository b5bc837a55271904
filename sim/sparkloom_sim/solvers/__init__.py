"""What acts between particles. All but `operator` load Numba, so import them only once they are needed."""
