package constraint_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

func parse(t *testing.T, text string) constraint.Set {
	set, err := constraint.Parse(text)
	require.NoError(t, err)
	return set
}

func admits(t *testing.T, set constraint.Set, text string) bool {
	version, err := constraint.ParseVersion(text)
	require.NoError(t, err)
	return set.Admits(version)
}

func TestMeaningAndSpelling(t *testing.T) {
	for _, c := range []struct{ text, canonical, admitted, refused string }{
		{"", "", "0.0.1 9.0.0", "1.0.0-rc1"},
		{"~> 5", "~> 5.0", "5.0.0 5.9.9", "4.9.9 6.0.0"},
		{"~>5.10", "~> 5.10", "5.10.0 5.11.1", "5.9.0 6.0.0 5.11.0-rc1"},
		{"~> 5.1.0", "~> 5.1.0", "5.1.0 5.1.9", "5.0.9 5.2.0"},
		{"= 5.1", "5.1.0", "5.1.0", "5.1.1"},
		{"<7,>= 5.2, != 6, >=5.2.0", ">= 5.2.0, != 6.0.0, < 7.0.0", "5.2.0 6.0.1", "5.1.9 6.0.0 7.0.0 7.0.0-rc1"},
		{"> 1, <= 2", "> 1.0.0, <= 2.0.0", "1.0.1 2.0.0", "1.0.0 2.0.1"},
		{"2.0.0-rc1", "2.0.0-rc1", "2.0.0-rc1", "2.0.0 2.0.0-rc2"},
	} {
		set := parse(t, c.text)
		assert.Equal(t, c.canonical, set.String())
		for version := range strings.FieldsSeq(c.admitted) {
			assert.True(t, admits(t, set, version), "%q admits %s", c.text, version)
		}
		for version := range strings.FieldsSeq(c.refused) {
			assert.False(t, admits(t, set, version), "%q refuses %s", c.text, version)
		}
	}
}

func TestBadSpellings(t *testing.T) {
	for _, text := range []string{"latest", "^5.0", "5.x", "v5.0.0", "=> 5", ">= 5,", ">= 5 < 6", "1.2.3.4", "99999999999999999999"} {
		_, err := constraint.Parse(text)
		assert.ErrorContains(t, err, "is not a version constraint", text)
	}
	_, err := constraint.ParseVersion("1.0.0/../..")
	assert.Error(t, err)
}

func TestSatisfiableAgreesWithTryingEveryVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	operators := []string{"", ">", ">=", "<", "<=", "!=", "~>"}
	for range 300 {
		var terms []string
		for range 1 + random.IntN(3) {
			bound := fmt.Sprintf("%d.%d.%d", random.IntN(2), random.IntN(2), random.IntN(2))
			terms = append(terms, operators[random.IntN(len(operators))]+bound[:1+2*random.IntN(3)])
		}
		set, found := parse(t, strings.Join(terms, ",")), false
		for n := range 27 {
			found = found || admits(t, set, fmt.Sprintf("%d.%d.%d", n/9, n/3%3, n%3))
		}
		assert.Equal(t, found, set.Satisfiable(), terms)
	}
}
