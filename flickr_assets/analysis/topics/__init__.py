"""Topics over groups' bags of tags, and group search (Negoescu and Gatica-Perez)."""
