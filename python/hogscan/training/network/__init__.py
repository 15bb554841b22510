"""A small convolutional network and how it learns. It knows nothing of pictures or labels."""
