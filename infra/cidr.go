package infra

// CIDRSubnet returns the subnet at an index, of those whose prefix is longer by newBits.
func CIDRSubnet[P Text, B, I Numeric](prefix P, newBits B, index I) String {
	return call[String]("cidrsubnet", prefix, newBits, index)
}

// CIDRSubnets returns consecutive subnets, each longer than the prefix by its newBits.
func CIDRSubnets[P Text, B Numeric](prefix P, newBits ...B) List[String] {
	args := []any{prefix}
	for _, bits := range newBits {
		args = append(args, bits)
	}
	return call[List[String]]("cidrsubnets", args...)
}

// CIDRHost returns the address at an index. A negative one counts from the end.
func CIDRHost[P Text, I Numeric](prefix P, index I) String {
	return call[String]("cidrhost", prefix, index)
}

// CIDRNetmask returns the mask of an IPv4 prefix, such as "255.255.0.0".
func CIDRNetmask[P Text](prefix P) String { return call[String]("cidrnetmask", prefix) }
