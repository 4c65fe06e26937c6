"""The names of the totals above each crossing, which follow from a bundle's models and species."""

from fishway.config.bundle import Config


def access_totals(cfg: Config) -> list[str]:
    """Of length in km and area in ha, for all stream and for what each access model can reach."""
    first, *steeper = (f"slopeclass{limit:02}" for limit in cfg.totals.slope_classes)
    suffixes = ["network_km", "stream_km", "lakereservoir_ha", "wetland_ha", f"{first}_waterbodies_km"]
    suffixes += [f"{slope_class}_km" for slope_class in (first, *steeper)]
    return [f"{prefix}_{suffix}" for prefix in ("total", *cfg.access_models) for suffix in suffixes]


def habitat_totals(cfg: Config) -> list[str]:
    """Of each species' habitat, and each group of species'."""
    names = []
    for code in cfg.habitat_species:
        names.append(f"{code}_spawning_km")
        if rearing := cfg.species[code].rearing:
            names += [f"{code}_rearing_km", f"{code}_spawningrearing_km"]
            names += [f"{code}_rearing_ha"] if rearing.area_of else []
    return names + [f"{name}_spawningrearing_km" for name in cfg.totals.species_groups]


def below_barriers(cfg: Config) -> dict[str, str]:
    """For each total, the name of its part below the next barriers. bcfishpass words them in two ways."""
    names = {}
    for name in access_totals(cfg):
        prefix = max((p for p in ("total", *cfg.access_models) if name.startswith(f"{p}_")), key=len)
        names[name] = f"{prefix}_belowupstrbarriers{name.removeprefix(prefix)}"
    return names | {name: f"{name[:-3]}_belowupstrbarriers{name[-3:]}" for name in habitat_totals(cfg)}
