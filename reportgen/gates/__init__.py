"""Gates from text to verdict, and the baseline that change gates are held to."""
