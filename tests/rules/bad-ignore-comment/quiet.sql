-- codeanalyze: ignore[review]
SELECT 2;
