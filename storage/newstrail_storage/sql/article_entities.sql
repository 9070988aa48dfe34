SELECT n.* FROM latest_entities AS n
