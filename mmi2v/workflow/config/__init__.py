"""From a config file to checked settings for each stage."""
