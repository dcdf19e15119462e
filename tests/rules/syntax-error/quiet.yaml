base: &base {retries: 2}
job:
  <<: *base
  <<: *base
  if: ${{ github.ref == 'main' }}
  bucket: !Ref Bucket
1: number
"1": string
---
job: again
