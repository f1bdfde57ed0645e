"""Looking after the sites: the library, and each one's runs, generations and catalogs."""
