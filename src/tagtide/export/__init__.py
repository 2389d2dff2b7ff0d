"""Writers for other tools and other people. They take frames, and never open the store."""
