##@ Publishing (writers need DATA_ENV=production|ua|dev and S3_WRITE_ENABLED=true; DRY_RUN=1 lists the keys)
.PHONY: rehearse publish promote releases pin unpin conditions photos withdraw prune policy
.PHONY: deployment-check published-smoke release-verify freshness-check

dry_run = $(call switch,--dry-run,DRY_RUN)
# A check uses DATA_BASE_URL exactly as given, unless DATA_ENV is typed on this command line.
checked_site = $(if $(filter override,$(origin DATA_ENV)),$(call option,--env,DATA_ENV)) $(call switch,--strict,STRICT)

rehearse: $(VENV) ## Publish, verify, promote and roll back on a local bucket, with no account
	@$(RUN) bin/publish_rehearse.py

publish: $(VENV) ## Export the environment's model as a release and serve it [WSGS=A,B ALLOW_STALE=1]
	@$(RUN) bin/data_publish.py $(bundle) $(groups) $(call switch,--allow-stale,ALLOW_STALE) $(dry_run)

promote: $(VENV) ## Serve RELEASE=<id|environment|previous> in the environment
	@$(RUN) bin/release_promote.py $(call option,--release,RELEASE) $(dry_run)

releases: $(VENV) ## List the releases, and why each is kept
	@$(RUN) bin/release_list.py

pin: $(VENV) ## Keep RELEASE=<id> from being pruned
	@$(RUN) bin/release_pin.py $(call option,--release,RELEASE) $(dry_run)

unpin: $(VENV) ## Take the pin off RELEASE=<id>
	@$(RUN) bin/release_pin.py --remove $(call option,--release,RELEASE) $(dry_run)

conditions: $(VENV) ## Publish the present status of crossings, with no model run [IF_CONFIGURED=1]
	@$(RUN) bin/conditions_publish.py $(bundle) $(call switch,--if-configured,IF_CONFIGURED) $(dry_run)

photos: $(VENV) ## Publish the crossing photos in the folder SRC=PATH [RESTORE=1]
	@$(RUN) bin/photo_publish.py $(bundle) $(call switch,--restore,RESTORE) $(dry_run) $(if $(value SRC),-- $(call quoted,SRC))

withdraw: $(VENV) ## Remove PHOTO=<digest|URL|file> from the environment
	@$(RUN) bin/photo_publish.py $(call option,--withdraw,PHOTO) $(dry_run)

prune: $(VENV) ## List what has outlived its use; APPLY=1 deletes it
	@$(RUN) bin/release_prune.py $(if $(filter 1 true yes,$(value APPLY)),--apply) $(dry_run)

policy: $(VENV) ## Print the least-privilege policy for the environment's credentials
	@$(RUN) bin/bucket_policy.py

deployment-check: $(VENV) ## Check the public pointer, cache headers, CORS and ranges [STRICT=1]
	@$(RUN) bin/deployment_check.py $(checked_site)

published-smoke: $(VENV) ## Check that the published files open and have features
	@$(RUN) bin/published_smoke.py $(checked_site)

release-verify: $(VENV) ## Check every hash, and that nothing is lost or much shrunken [RELEASE=<id>]
	@$(RUN) bin/release_verify.py $(checked_site) $(call option,--release,RELEASE)

freshness-check: $(VENV) ## Check whether the public sources have moved since the release was built
	@$(RUN) bin/freshness_check.py $(checked_site)
