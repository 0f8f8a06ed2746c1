"""Uploads files with AWS's own client, and prints a presigned URL for each. Usage: ENDPOINT KEY SECRET FILE..."""

import os
import sys

import boto3
from botocore.config import Config

endpoint, key, secret, *paths = sys.argv[1:]
s3 = boto3.client(
    "s3",
    endpoint_url=endpoint,
    aws_access_key_id=key,
    aws_secret_access_key=secret,
    region_name="us-east-1",
    config=Config(signature_version="s3v4", s3={"addressing_style": "path"}, proxies={}),
)
s3.create_bucket(Bucket="models")
for path in paths:
    name = f"run 1/{os.path.basename(path)}"
    s3.upload_file(path, "models", name)
    print(s3.generate_presigned_url("get_object", Params={"Bucket": "models", "Key": name}))
