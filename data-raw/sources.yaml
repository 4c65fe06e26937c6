# The public sources that `make fetch` downloads, with their licences and credits.
format: 1

hosts:
  # etag_is_md5: an ETag of 32 hex digits is the file's MD5, as on S3, and is checked.
  bchamp: {url: "https://nrs.objectstore.gov.bc.ca/bchamp", etag_is_md5: true}
  newgraph: {url: "https://newgraph.s3.us-west-2.amazonaws.com", etag_is_md5: true}
  # live: answers are made on request, so only their content says whether they have changed.
  cabd: {url: "https://cabd-web.azurewebsites.net/cabd-api/features", live: true}
  # Files come from `commit`; sources_check.py says when `branch` differs from it.
  bcfishpass:
    url: "https://raw.githubusercontent.com/smnorris/bcfishpass/{commit}"
    commit: a7022299d6533b5f2fe28ad303c5cc891b4f305e
    branch: main

licences:
  ogl-bc:
    name: Open Government Licence – British Columbia
    url: https://www2.gov.bc.ca/gov/content/data/open-data/open-government-licence-bc
  odbl:
    name: Open Database License (ODbL) 1.0
    url: https://opendatacommons.org/licenses/odbl/1-0/
  cc-by-sa:
    name: CC BY-SA 4.0
    url: https://creativecommons.org/licenses/by-sa/4.0/
  pcic:
    name: Pacific Climate Impacts Consortium's terms of use
    url: https://www.pacificclimate.org/data/gridded-hydrologic-model-output
  climatebc:
    name: ClimateBC's terms of use
    url: https://climatebc.ca/SpatialData
  bc-catalogue:
    name: Each layer's terms in the BC Data Catalogue
    url: https://catalogue.data.gov.bc.ca/

# The file whose watershed_group_code column lists the province's groups.
group_list: {host: bchamp, path: fwapg/fwa_watershed_groups_poly.parquet}

# A dataset has one credit and one licence; `files` gives the path that fills each table.
#   by_group  the file covers the province, and only the wanted groups' rows are loaded
#   rows      the file's usual size, where that is known: far fewer are called out
#   optional  access and habitat do not depend on the dataset or file, so one that is gone is only a warning
datasets:
  atlas:
    credit: Freshwater Atlas, Province of British Columbia, by way of fwapg
    licence: ogl-bc
    host: bchamp
    files:
      whse_basemapping.fwa_stream_networks_sp: {path: "fwapg/fwa_stream_networks_sp/{group}.parquet"}
      whse_basemapping.fwa_lakes_poly:
        path: fwapg/fwa_lakes_poly.parquet
        by_group: true
      whse_basemapping.fwa_manmade_waterbodies_poly:
        path: fwapg/fwa_manmade_waterbodies_poly.parquet
        by_group: true
      whse_basemapping.fwa_rivers_poly:
        path: fwapg/fwa_rivers_poly.parquet
        by_group: true
      whse_basemapping.fwa_wetlands_poly:
        path: fwapg/fwa_wetlands_poly.parquet
        by_group: true

  channel_width:
    credit: Channel widths by fwapg, from data of the Province of British Columbia
    licence: ogl-bc
    host: bchamp
    files:
      whse_basemapping.fwa_stream_networks_channel_width:
        path: fwapg/fwa_stream_networks_channel_width.csv.gz
        by_group: true

  discharge:
    credit: >-
      Discharge by fwapg, from VIC-GL BCCAQ CMIP5 Gridded Hydrologic Model Output,
      Pacific Climate Impacts Consortium, University of Victoria (2020)
    licence: pcic
    host: bchamp
    files:
      whse_basemapping.fwa_stream_networks_discharge:
        path: fwapg/fwa_stream_networks_discharge.csv.gz
        by_group: true

  precipitation:
    credit: Precipitation by fwapg, from ClimateBC (Wang, Hamann, Spittlehouse and Murdock 2012)
    licence: climatebc
    host: bchamp
    optional: true
    files:
      # Not by group: a reach that two groups share has one row, under the code of either.
      whse_basemapping.fwa_stream_networks_mean_annual_precip:
        path: fwapg/fwa_stream_networks_mean_annual_precip.csv.gz

  upstream_area:
    credit: Upstream areas by fwapg, from the Freshwater Atlas, Province of British Columbia
    licence: ogl-bc
    host: bchamp
    optional: true
    files:
      whse_basemapping.fwa_watersheds_poly: {path: "fwapg/fwa_watersheds_poly/{group}.parquet"}
      whse_basemapping.fwa_watersheds_upstream_area: {path: fwapg/fwa_watersheds_upstream_area.csv.gz}

  observations:
    credit: Known BC Fish Observations, Province of British Columbia, placed on streams by bcfishobs
    licence: ogl-bc
    host: bchamp
    files:
      bcfishobs.observations: {path: bcfishobs/observations.parquet, rows: 373000}

  pscis:
    credit: Provincial Stream Crossing Information System (PSCIS), Province of British Columbia
    licence: ogl-bc
    host: bchamp
    files:
      whse_fish.pscis_assessment_svw: {path: bcdata/whse_fish.pscis_assessment_svw.parquet, rows: 19900}
      whse_fish.pscis_design_proposal_svw: {path: bcdata/whse_fish.pscis_design_proposal_svw.parquet}
      whse_fish.pscis_habitat_confirmation_svw: {path: bcdata/whse_fish.pscis_habitat_confirmation_svw.parquet}
      whse_fish.pscis_remediation_svw: {path: bcdata/whse_fish.pscis_remediation_svw.parquet}

  cabd:
    credit: Canadian Aquatic Barriers Database, Canadian Wildlife Federation
    licence: cc-by-sa
    host: cabd
    suffix: .geojson
    files:
      cabd.dams:
        path: "dams?filter=province_territory_code:eq:bc&filter=use_analysis:eq:true"
        rows: 2600
      cabd.waterfalls:
        path: "waterfalls?filter=province_territory_code:eq:bc&filter=use_analysis:eq:true"

  modelled_crossings:
    credit: Modelled stream crossings from bcfishpass
    licence: odbl
    host: bchamp
    files:
      bcfishpass.modelled_stream_crossings:
        path: modelled_stream_crossings.gpkg.zip
        by_group: true
        rows: 532000

  roads:
    credit: >-
      Digital Road Atlas, forest tenure roads, oil and gas roads and railway tracks,
      Province of British Columbia
    licence: bc-catalogue
    host: bchamp
    optional: true
    files:
      whse_basemapping.transport_line:
        path: bcdata/whse_basemapping.transport_line.parquet
        by_group: true
      whse_basemapping.transport_line_type_code: {path: bcdata/whse_basemapping.transport_line_type_code.csv}
      whse_basemapping.transport_line_surface_code:
        path: bcdata/whse_basemapping.transport_line_surface_code.csv
      whse_basemapping.gba_railway_tracks_sp:
        path: bcdata/whse_basemapping.gba_railway_tracks_sp.parquet
        by_group: true
      whse_forest_tenure.ften_road_section_lines_svw:
        path: bcdata/whse_forest_tenure.ften_road_section_lines_svw.parquet
        by_group: true
      whse_mineral_tenure.og_road_segment_permit_sp:
        path: bcdata/whse_mineral_tenure.og_road_segment_permit_sp.parquet
      whse_mineral_tenure.og_petrlm_dev_rds_pre06_pub_sp:
        path: bcdata/whse_mineral_tenure.og_petrlm_dev_rds_pre06_pub_sp.parquet

  fixes:
    credit: Field corrections, species presence and habitat parameters from bcfishpass
    licence: odbl
    host: bcfishpass
    files:
      bcfishpass.cabd_additions: {path: data/cabd_additions.csv}
      bcfishpass.cabd_blkey_xref: {path: data/cabd_blkey_xref.csv}
      bcfishpass.cabd_exclusions: {path: data/cabd_exclusions.csv}
      bcfishpass.cabd_passability_status_updates: {path: data/cabd_passability_status_updates.csv}
      bcfishpass.crossings_sidechannel_upstream_startpoints:
        path: data/crossings_sidechannel_upstream_startpoints.csv
        optional: true
      bcfishpass.observation_exclusions: {path: data/observation_exclusions.csv}
      bcfishpass.pscis_modelledcrossings_streams_xref: {path: data/pscis_modelledcrossings_streams_xref.csv}
      bcfishpass.user_barriers_definite: {path: data/user_barriers_definite.csv}
      bcfishpass.user_barriers_definite_control: {path: data/user_barriers_definite_control.csv}
      bcfishpass.user_crossings_misc: {path: data/user_crossings_misc.csv}
      bcfishpass.user_habitat_classification: {path: data/user_habitat_classification.csv}
      bcfishpass.user_modelled_crossing_fixes: {path: data/user_modelled_crossing_fixes.csv}
      bcfishpass.user_pscis_barrier_status: {path: data/user_pscis_barrier_status.csv}
      bcfishpass.wsg_species_presence: {path: data/wsg_species_presence.csv}
      bcfishpass.parameters_habitat_method: {path: parameters/example_newgraph/parameters_habitat_method.csv}
      bcfishpass.parameters_habitat_thresholds:
        path: parameters/example_newgraph/parameters_habitat_thresholds.csv

  # Not a source of the model: results to compare with, fetched only when asked for.
  reference:
    credit: Results of bcfishpass, as run by New Graph Environment
    licence: odbl
    host: newgraph
    files:
      bcfishpass.streams_vw: {path: bcfishpass.streams_vw.fgb.zip, by_group: true}
