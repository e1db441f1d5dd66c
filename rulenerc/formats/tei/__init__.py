"""TEI, the XML of digital editions."""
