package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/pizza/pizza"
	"github.com/corbel-iac/corbel/examples/pizza/shop"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime"
)

// testShop is a shop and a working directory that last for one test.
type testShop struct {
	shop.Client
	t           *testing.T
	orders, dir string
}

func newShop(t *testing.T, lag time.Duration) testShop {
	orders := t.TempDir()
	server := httptest.NewServer(shop.Shop{Dir: orders, Lag: lag}.Handler())
	t.Cleanup(server.Close)
	t.Setenv("PIZZA_ENDPOINT", server.URL)
	return testShop{shop.Client{Endpoint: server.URL}, t, orders, t.TempDir()}
}

func (s testShop) orderIDs() []string {
	entries, err := os.ReadDir(s.orders)
	require.NoError(s.t, err)
	var ids []string
	for _, entry := range entries {
		ids = append(ids, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return ids
}

func (s testShop) stack(order pizza.Order) *runtime.Stack {
	stack, err := runtime.New(func(scope *infra.Scope) { infra.Add(scope, "one", order) }, runtime.Options{Dir: s.dir})
	require.NoError(s.t, err)
	return stack
}

// apply returns how many orders were added, changed and destroyed.
func (s testShop) apply(order pizza.Order) [3]int {
	result, err := s.stack(order).Apply(s.t.Context())
	require.NoError(s.t, err)
	return [3]int{result.Added, result.Changed, result.Destroyed}
}

func small() pizza.Order { return pizza.Order{Address: infra.Str("here"), Size: infra.Str("small")} }

func TestDinner(t *testing.T) {
	api := newShop(t, 300*time.Millisecond)
	stack, err := runtime.New(Dinner, runtime.Options{Dir: t.TempDir()})
	require.NoError(t, err)

	result, err := stack.Apply(t.Context())
	require.NoError(t, err)
	var price int
	require.NoError(t, result.Outputs.Get("my_price_cents", &price))
	assert.Equal(t, 1600, price)

	plan, err := stack.Plan(t.Context())
	require.NoError(t, err)
	assert.True(t, plan.Empty(), "%s", plan)

	assert.Len(t, api.orderIDs(), 2)
	_, err = stack.Destroy(t.Context())
	require.NoError(t, err)
	assert.Empty(t, api.orderIDs())
}

func TestOrderIsChangedReplacedAndPlacedAgain(t *testing.T) {
	api, order := newShop(t, 0), small()
	api.apply(order)
	first := api.orderIDs()

	order.Toppings = infra.Strs("basil")
	assert.Equal(t, [3]int{0, 1, 0}, api.apply(order))
	changed, err := api.Get(t.Context(), first[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"basil"}, changed.Toppings)

	order.Address = infra.Str("there")
	assert.Equal(t, [3]int{1, 0, 1}, api.apply(order))
	assert.NotEqual(t, first, api.orderIDs())

	require.NoError(t, api.Cancel(t.Context(), api.orderIDs()[0]))
	assert.Equal(t, [3]int{1, 0, 0}, api.apply(order))
	assert.Len(t, api.orderIDs(), 1)
}

func TestOrderThatStaysMissingIsStillRecorded(t *testing.T) {
	api, order := newShop(t, time.Hour), small()
	order.Timeouts = &pizza.Order_Timeouts{Create: infra.Str("200ms")}
	_, err := api.stack(order).Apply(t.Context())
	assert.ErrorContains(t, err, "is still missing after 200ms")

	require.Len(t, api.orderIDs(), 1, "waiting never orders twice")
	state, err := os.ReadFile(filepath.Join(api.dir, "terraform.tfstate"))
	require.NoError(t, err)
	assert.Contains(t, string(state), api.orderIDs()[0])
}

func TestImport(t *testing.T) {
	api := newShop(t, 0)
	placed, err := api.Place(t.Context(), shop.Order{Address: "here", Size: "small"})
	require.NoError(t, err)
	assert.Error(t, api.stack(small()).Import(t.Context(), "pizza_order.one", "absent"))
	require.NoError(t, api.stack(small()).Import(t.Context(), "pizza_order.one", placed.ID))
	assert.Equal(t, [3]int{}, api.apply(small()))
}

func TestRefusalNamesTheLine(t *testing.T) {
	order := small()
	order.Size = infra.Str("huge")
	_, err := newShop(t, 0).stack(order).Apply(t.Context())
	assert.ErrorContains(t, err, `not "huge"`)
	assert.ErrorContains(t, err, "main_test.go:")
}
