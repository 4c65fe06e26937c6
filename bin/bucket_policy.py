#!/usr/bin/env python3
"""Print the least-privilege policy for an environment's credentials, or the bucket's own rules for readers.

With AWS_ENDPOINT_URL set, the statements that only AWS takes are left out.
"""

import _fishway_venv  # noqa: F401

import json

from fishway import cli, data_env
from fishway.publish.bucket import policies, s3


def main() -> int:
    parser = cli.parser(__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--env", help="the environment whose credentials it is for (default: DATA_ENV)")
    which.add_argument("--public", action="store_true", help="the bucket policy that lets anyone read")
    which.add_argument("--cors", action="store_true", help="the bucket's CORS configuration")
    args = parser.parse_args()
    aws = s3.endpoint_url() is None
    if args.cors:
        document = policies.CORS
    elif args.public:
        document = policies.public_policy(s3.bucket_name(), aws=aws)
    else:
        environment = data_env.checked(args.env or data_env.required())
        document = policies.writer_policy(s3.bucket_name(), environment, aws=aws)
    print(json.dumps(document, indent=2))
    return 0


if __name__ == "__main__":
    cli.run(main)
