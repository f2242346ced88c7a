package funcs

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"regexp"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

// The functions of go-cty-funcs are older than Terraform's: they stop at
// 64-bit numbers, and refuse octets with leading zeros.

var paddedOctet = regexp.MustCompile(`(^|\.)0+(\d)`)

// unpadded reads 010.0.0.0/8 as decimal, as Terraform does.
func unpadded(prefix string) string { return paddedOctet.ReplaceAllString(prefix, "$1$2") }

func parseNetwork(prefix string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(unpadded(prefix))
	return network, err
}

func wholeNumber(args []cty.Value, i int) (*big.Int, error) {
	var number big.Int
	if err := gocty.FromCtyValue(args[i], &number); err != nil {
		return nil, function.NewArgError(i, err)
	}
	return &number, nil
}

func numberParameter(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.Number}
}

var prefixParameter = function.Parameter{Name: "prefix", Type: cty.String}

var cidrHost = plain(cty.String, func(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(args[0].AsString())
	number, numberErr := wholeNumber(args, 1)
	if err = errors.Join(err, numberErr); err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), err
}, prefixParameter, numberParameter("hostnum"))

func cidrNetmask(prefix string) (string, error) {
	network, err := parseNetwork(prefix)
	if err != nil {
		return "", err
	}
	if network.IP.To4() == nil {
		return "", fmt.Errorf("%s is an IPv6 network, which has no netmask", prefix)
	}
	return net.IP(network.Mask).String(), nil
}

var cidrSubnet = plain(cty.String, func(args []cty.Value) (cty.Value, error) {
	var newBits int
	network, err := parseNetwork(args[0].AsString())
	number, numberErr := wholeNumber(args, 2)
	if err = errors.Join(err, gocty.FromCtyValue(args[1], &newBits), numberErr); err != nil {
		return cty.NilVal, err
	}
	subnet, err := cidr.SubnetBig(network, newBits, number)
	return cty.StringVal(subnet.String()), err
}, prefixParameter, numberParameter("newbits"), numberParameter("netnum"))

var cidrContains = plain(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	outer, err := parseNetwork(args[0].AsString())
	if err != nil {
		return cty.NilVal, function.NewArgError(0, err)
	}
	first := net.ParseIP(unpadded(args[1].AsString()))
	last := first
	if first == nil {
		inner, err := parseNetwork(args[1].AsString())
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(1, "%q is neither an address nor a prefix", args[1].AsString())
		}
		first, last = cidr.AddressRange(inner)
	}
	if (first.To4() == nil) != (outer.IP.To4() == nil) {
		return cty.NilVal, errors.New("one is IPv4, and the other IPv6")
	}
	return cty.BoolVal(outer.Contains(first) && outer.Contains(last)), nil
}, stringParameters("containing_prefix", "contained_ip_or_prefix")...)

var cidrSubnets = function.New(&function.Spec{
	Params:       []function.Parameter{prefixParameter},
	VarParam:     new(numberParameter("newbits")),
	Type:         function.StaticReturnType(cty.List(cty.String)),
	RefineResult: notNull,
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		return ctycidr.Subnets(cty.StringVal(unpadded(args[0].AsString())), args[1:]...)
	},
})
