// Pizza orders dinner through a provider of its own, from a shop that it starts on loopback.
//
//	go run ./examples/pizza apply
//
// The shop keeps its orders in the directory pizza-orders. Delete one, and the next apply places it again.
package main

import (
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/corbel-iac/corbel/examples/pizza/pizza"
	"github.com/corbel-iac/corbel/examples/pizza/shop"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() {
	if err := openShop(); err != nil {
		log.Fatal(err)
	}
	cli.Main(Dinner)
}

// Dinner is the program.
func Dinner(s *infra.Scope) {
	mine := infra.Add(s, "mine", pizza.Order{
		Address:  infra.Str("12 Arch Street"),
		Size:     infra.Str("large"),
		Toppings: infra.Strs("mushrooms", "olives"),
	})
	infra.Add(s, "yours", pizza.Order{Address: mine.Address, Size: infra.Str("small")})
	infra.Export(s, "my_price_cents", mine.PriceCents)
}

// openShop names its port in the environment, so that the program, and with it a saved plan, is the same on each run.
func openShop() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	api := shop.Shop{Dir: "pizza-orders", Lag: 300 * time.Millisecond}
	go func() { log.Fatal(http.Serve(listener, api.Handler())) }()
	return os.Setenv("PIZZA_ENDPOINT", "http://"+listener.Addr().String())
}
