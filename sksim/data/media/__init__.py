"""Files of photos and video, and the pictures in them."""
