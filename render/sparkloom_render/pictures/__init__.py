"""Image and video files. OpenGL and the encoders are imported only once there is something to draw."""
