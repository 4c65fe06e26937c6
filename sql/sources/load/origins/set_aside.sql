-- Hand all that an origin claims to another, which takes its place in the order.
UPDATE fishway.origin_keys SET origin_id = {former} WHERE origin_id = {origin};
UPDATE fishway.origin_rows SET origin_id = {former} WHERE origin_id = {origin};
UPDATE fishway.origins f SET load_order = o.load_order, loaded_at = o.loaded_at
FROM fishway.origins o WHERE f.origin_id = {former} AND o.origin_id = {origin};
UPDATE fishway.origins SET kept_groups = DEFAULT WHERE origin_id = {origin};
