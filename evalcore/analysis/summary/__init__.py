"""The answers of every question together. It stands above the other packages."""
