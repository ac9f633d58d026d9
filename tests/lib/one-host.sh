# shellcheck shell=bash
# Keeps the tests' traffic on this host, and lets them call launchers directly. A user's run sets none of this.
export OMPI_MCA_btl='^tcp,openib,ofi,uct,usnic' OMPI_MCA_oob_tcp_if_include=lo
export UCX_TLS=self,sm I_MPI_FABRICS=shm HYDRA_IFACE=lo
# For the transports that suite `transports` chooses.
export OMPI_MCA_btl_tcp_if_include=lo MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE=lo I_MPI_OFI_PROVIDER=tcp
export FI_TCP_IFACE=lo FI_NET_IFACE=lo FI_SOCKETS_IFACE=lo FI_UDP_IFACE=lo
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
