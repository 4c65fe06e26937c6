INSERT INTO bcfishpass.user_modelled_crossing_fixes (modelled_crossing_id, structure)
VALUES (%s, 'OBS')
