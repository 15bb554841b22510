"""Reading pictures and video, and writing files safely."""
