"""Random experiments: three engines that draw from one law, and the calls built on them."""
