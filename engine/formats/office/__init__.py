"""What the Office formats share: the archive, runs and their tags, charts and SmartArt."""
