# codeanalyze: ignore[review]
rate=2
