from toolscreen import Publisher

with Publisher() as publisher:
    result_id = publisher.publish_sync(
        call_id="c-17", tool="shop.hours", content="We open at nine.", execution="succeeded", session_id="s-4"
    )
    print(result_id)
