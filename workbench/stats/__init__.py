"""General statistics. Nothing here knows of datasets, raters or bias."""
