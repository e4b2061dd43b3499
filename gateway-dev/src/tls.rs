//! Throwaway certificates, for servers on loopback.
