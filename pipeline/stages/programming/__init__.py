"""From rankings and people's decisions to playlists, the station and their files."""
