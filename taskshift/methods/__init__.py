"""What the paper does with data: arrays in, arrays out."""
