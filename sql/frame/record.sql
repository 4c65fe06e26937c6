INSERT INTO fishway.network VALUES (
    %(name)s, %(srid)s, %(west)s, %(south)s, %(east)s, %(north)s, %(credit)s,
    %(is_atlas)s, %(has_gradients)s, %(has_widths)s, %(has_discharge)s
)
