"""Getting decisions to laptops, and tracking where each warning and block is enforced."""
