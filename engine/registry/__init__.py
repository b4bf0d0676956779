"""Which models there are: the catalogue, downloads, those installed, and the routes among them."""
