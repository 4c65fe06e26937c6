SELECT o.watershed_group_code AS wsg, o.*
FROM ({usable_observations}) o
WHERE o.watershed_group_code = ANY (%(wsgs)s)
