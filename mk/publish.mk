##@ Publishing (writers need DATA_ENV=production|ua|dev and S3_WRITE_ENABLED=true)
.PHONY: rehearse publish publish-check promote releases pin unpin conditions photos withdraw prune policy
.PHONY: deployment-check published-smoke release-verify freshness-check

# A check uses DATA_BASE_URL exactly as given, unless DATA_ENV is typed on this command line.
typed_environment = $(if $(and $(filter DATA_ENV,$(typed)),$(value DATA_ENV)),--env=$(call quoted,DATA_ENV))

rehearse.switches = DRY_RUN
rehearse: $(VENV) ## Publish, verify, promote and roll back on a local bucket, with no account
	@$(RUN) bin/publish_rehearse.py $(flags)

publish.options = ACCEPT SUMMARY DROP STARTED $(season) $(groups) $(bundle)
publish.switches = ALLOW_STALE ALLOW_SYNTHETIC DRY_RUN $(season_switches)
publish: $(VENV) ## Export the environment's model as a release and serve it [WSGS=A,B DROP=A,B ACCEPT=<id>]
	@$(RUN) bin/data_publish.py $(flags)

publish-check.options = ACCEPT DROP $(groups) $(bundle)
publish-check.switches = BEFORE_FETCH
publish-check: $(VENV) ## Before modelling, check the disk and that no served group would be dropped [WSGS= DROP=]
	@$(RUN) bin/publish_check.py $(flags)

promote.options = RELEASE ACCEPT SUMMARY DROP STARTED
promote.switches = ALLOW_SYNTHETIC DRY_RUN
promote: $(VENV) ## Serve RELEASE=<id|environment|previous> in the environment [DROP=A,B ACCEPT=<id>]
	@$(RUN) bin/release_promote.py $(flags)

releases: $(VENV) ## List the releases, and why each is kept
	@$(RUN) bin/release_list.py

pin.options = RELEASE
pin.switches = DRY_RUN
pin: $(VENV) ## Keep RELEASE=<id> from being pruned
	@$(RUN) bin/release_pin.py $(flags)

unpin.options = RELEASE
unpin.switches = DRY_RUN
unpin: $(VENV) ## Take the pin off RELEASE=<id>
	@$(RUN) bin/release_pin.py --remove $(flags)

conditions.options = $(bundle)
conditions.switches = IF_CONFIGURED DRY_RUN
conditions: $(VENV) ## Publish the present status of crossings, with no model run [IF_CONFIGURED=1]
	@$(RUN) bin/conditions_publish.py $(flags)

photos.options = $(bundle)
photos.switches = RESTORE STRIP_ORIGINALS DRY_RUN
photos.others = SRC
photos: $(VENV) ## Publish the crossing photos in the folder SRC=PATH [RESTORE=1]
	@$(RUN) bin/photo_publish.py $(flags) $(call operand,SRC)

withdraw.options = PHOTO
withdraw.switches = DRY_RUN
withdraw.PHOTO = --withdraw
withdraw: $(VENV) ## Remove PHOTO=<digest|URL|file> from the environment
	@$(RUN) bin/photo_publish.py $(flags)

prune.switches = APPLY DRY_RUN
prune: $(VENV) ## List what has outlived its use; APPLY=1 deletes it
	@$(RUN) bin/release_prune.py $(flags)

policy: $(VENV) ## Print the least-privilege policy for the environment's credentials
	@$(RUN) bin/bucket_policy.py

deployment-check.switches = STRICT
deployment-check: $(VENV) ## Check the public pointer, cache headers, CORS and ranges [STRICT=1]
	@$(RUN) bin/deployment_check.py $(typed_environment) $(flags)

published-smoke.switches = STRICT
published-smoke: $(VENV) ## Check that the published files open and have features
	@$(RUN) bin/published_smoke.py $(typed_environment) $(flags)

release-verify.options = RELEASE HASH_HOURS
release-verify.switches = STRICT
release-verify: $(VENV) ## Check every hash, and apply the gate's test [RELEASE=<id|environment>]
	@$(RUN) bin/release_verify.py $(typed_environment) $(flags)

freshness-check.switches = STRICT
freshness-check: $(VENV) ## Check whether the public sources have moved since the release was built
	@$(RUN) bin/freshness_check.py $(typed_environment) $(flags)
