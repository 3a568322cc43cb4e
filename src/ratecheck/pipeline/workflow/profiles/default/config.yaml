cores: all
scheduler: greedy
# Weighing every ready job before each choice would take time in the square of their number.
scheduler-subsample: 50
quiet: [host]
# After a kill, the same command resumes. ratecheck's own lock, which ends with its process, keeps
# runs apart.
rerun-incomplete: true
nolock: true
# Jobs that run together must fit in this machine's memory together.
__use_yte__: true
__definitions__: [from ratecheck.base.memory import total_bytes]
resources:
  mem_mb: ?total_bytes() // 10**6
