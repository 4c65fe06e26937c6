UPDATE fishway.origins SET load_order = (SELECT max(load_order) + 1 FROM fishway.origins)
WHERE origin_id = %s AND load_order > 0
