import os

import boto3


def handle(event, _context):
    """Stores a receipt for each order."""
    bucket = boto3.resource("s3").Bucket(os.environ["RECEIPTS"])
    for record in event["Records"]:
        bucket.put_object(Key=record["messageId"], Body=record["body"])
