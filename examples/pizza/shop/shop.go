// Package shop is a small HTTP API for ordering pizza. Like many real ones it is
// eventually consistent: a new order is missing for a moment.
//
//	POST   /orders
//	GET    /orders/{id}
//	PUT    /orders/{id}
//	DELETE /orders/{id}
package shop

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// Order is the body of requests and responses. The shop sets ID, PriceCents and Placed.
type Order struct {
	ID         string    `json:"id"`
	Address    string    `json:"address"`
	Size       string    `json:"size"`
	Toppings   []string  `json:"toppings"`
	PriceCents int64     `json:"price_cents"`
	Placed     time.Time `json:"placed"`
}

const toppingCents = 150

var baseCents = map[string]int64{"small": 800, "medium": 1000, "large": 1300}

// Shop keeps each order in a file, so that orders outlast the process.
type Shop struct {
	Dir string
	// Lag is how long a new order stays missing.
	Lag time.Duration
}

// Handler serves the API.
func (s Shop) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		s.store(w, r, rand.Text()[:10], time.Now())
	})
	mux.HandleFunc("GET /orders/{id}", s.withOrder(func(w http.ResponseWriter, _ *http.Request, order Order) {
		_ = json.NewEncoder(w).Encode(order)
	}))
	mux.HandleFunc("PUT /orders/{id}", s.withOrder(func(w http.ResponseWriter, r *http.Request, order Order) {
		s.store(w, r, order.ID, order.Placed)
	}))
	mux.HandleFunc("DELETE /orders/{id}", s.withOrder(func(w http.ResponseWriter, _ *http.Request, order Order) {
		if err := os.Remove(s.path(order.ID)); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	return mux
}

func (s Shop) path(id string) string { return filepath.Join(s.Dir, filepath.Base(id+".json")) }

func (s Shop) withOrder(handle func(http.ResponseWriter, *http.Request, Order)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var order Order
		text, err := os.ReadFile(s.path(r.PathValue("id")))
		if err == nil {
			err = json.Unmarshal(text, &order)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) || time.Since(order.Placed) < s.Lag:
			http.NotFound(w, r)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			handle(w, r, order)
		}
	}
}

func (s Shop) store(w http.ResponseWriter, r *http.Request, id string, placed time.Time) {
	var order Order
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	base, ok := baseCents[order.Size]
	if !ok {
		http.Error(w, fmt.Sprintf("pizzas are small, medium or large, not %q", order.Size), http.StatusBadRequest)
		return
	}
	order.ID, order.Placed, order.PriceCents = id, placed, base+toppingCents*int64(len(order.Toppings))
	text, err := json.Marshal(order)
	if err = errors.Join(err, os.MkdirAll(s.Dir, 0o750), os.WriteFile(s.path(id), text, 0o600)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(text)
}
