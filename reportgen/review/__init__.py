"""What a reviewer should act on. Everything here reads `Results` alone."""
