SELECT t.place, o.{wanted} FROM ({rows}) t JOIN {other} o ON o.{key}{cast} = t.{key}
