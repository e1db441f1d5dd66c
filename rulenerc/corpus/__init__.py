"""Integer-coded columns, their attributes, and spans over them."""
