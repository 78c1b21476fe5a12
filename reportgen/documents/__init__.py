"""`Results` in; HTML, PDF, Markdown, XML and CSV out."""
