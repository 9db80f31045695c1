# What `fabricbench tune` tries; docs/tune.md describes the keys.

# Each item of `try` is one candidate, of one or more settings. `transports` limits an entry to
# launches that one of those carried. Without it, any transport of UCX will do. `nccl` is any of NCCL's.
settings:
  - about: The size from which the receiver is asked before the data is sent
    try: [UCX_RNDV_THRESH=8K, UCX_RNDV_THRESH=64K, UCX_RNDV_THRESH=512K, UCX_RNDV_THRESH=inf]
  - about: Which side moves the data of such a message, and how
    try: [UCX_RNDV_SCHEME=get_zcopy, UCX_RNDV_SCHEME=put_zcopy, UCX_RNDV_SCHEME=am]
  - about: The size from which data is sent from the user's buffer, without a copy
    transports: [tcp, rc, dc, ud, srd]
    try: [UCX_ZCOPY_THRESH=1K, UCX_ZCOPY_THRESH=64K]
  - about: The pieces that messages are cut into. The receiver's must hold the sender's.
    transports: [tcp]
    try: [UCX_TCP_TX_SEG_SIZE=64K, UCX_TCP_TX_SEG_SIZE=256K UCX_TCP_RX_SEG_SIZE=256K]
  - about: The same in shared memory, where 128K crashes UCX 1.13
    transports: [shm]
    try: [UCX_MM_SEG_SIZE=16K, UCX_MM_SEG_SIZE=32K]
  - about: The same on an RDMA adapter
    transports: [rc, dc]
    try: [UCX_IB_SEG_SIZE=16K, UCX_IB_SEG_SIZE=64K]
  - about: How many ports one message may use
    transports: [tcp, rc, dc, ud, srd]
    try: [UCX_MAX_RNDV_RAILS=1, UCX_MAX_RNDV_RAILS=4, UCX_MAX_EAGER_RAILS=2]
  - about: The algorithm of allreduce. A bare name would leave the other collectives without one.
    transports: [nccl]
    try: ["NCCL_ALGO=allreduce:ring", "NCCL_ALGO=allreduce:tree"]
  - about: The protocol. LL128 is not forced, since it corrupts data on hardware that NCCL would not choose it for.
    transports: [nccl]
    try: [NCCL_PROTO=LL, NCCL_PROTO=Simple]
  - about: How many of the GPU's processors it takes at least, and the buffer of each connection
    transports: [nccl]
    try: [NCCL_MIN_NCHANNELS=16, NCCL_MIN_NCHANNELS=32, NCCL_BUFFSIZE=16777216]
  - about: The queue pairs of a connection, which spread it over a fabric's paths
    transports: ["nccl:ib"]
    try: [NCCL_IB_QPS_PER_CONNECTION=2, NCCL_IB_QPS_PER_CONNECTION=4]
  - about: The threads and sockets of a connection
    transports: ["nccl:socket"]
    try: [NCCL_SOCKET_NTHREADS=2 NCCL_NSOCKS_PERTHREAD=4, NCCL_SOCKET_NTHREADS=4 NCCL_NSOCKS_PERTHREAD=4]

# Open MPI's coll/tuned. Its algorithms are those that the installed ompi_info lists. `id` is the
# collective's number in a rules file. `bytes` is what Open MPI compares with a rule's size: the
# benchmark's size, that times the ranks, or nothing that holds across releases.
collectives:
  allgather: {id: 0, bytes: size*ranks}
  allgatherv: {id: 1, bytes: none}
  allreduce: {id: 2, bytes: size}
  alltoall: {id: 3, bytes: size*ranks}
  alltoallv: {id: 4, bytes: none}
  barrier: {id: 6, bytes: none}
  bcast: {id: 7, bytes: size}
  gather: {id: 9, bytes: size*ranks}
  reduce: {id: 11, bytes: size}
  reduce_scatter: {id: 12, bytes: size}
  reduce_scatter_block: {id: 13, bytes: size}
  scatter: {id: 15, bytes: size*ranks}
