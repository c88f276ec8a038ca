"""What the paper defines: covariances, their spectra, signals, and a problem made of them."""
