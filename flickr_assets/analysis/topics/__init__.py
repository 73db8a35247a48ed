"""Topics over groups' bags of tags, group search and recommendations (Negoescu and Gatica-Perez)."""
