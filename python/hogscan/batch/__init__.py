"""Detection in many pictures, folders and videos."""
