SELECT postgis_typmod_srid(atttypmod) FROM pg_attribute
WHERE attrelid = to_regclass(format('%%I.streams', %s::text)) AND attname = 'geom'
