-- Where v.geom would be in the UTM zones beside its own: at the same latitude, six degrees along for each.
unnest(ARRAY[-12, -6, 6, 12]) degrees,
ST_Transform(ST_Translate(ST_Transform(v.geom, 4326), degrees, 0), ST_SRID(v.geom)) moved
