// A Scopone bot that speaks gRPC to the arena, with no SDK. Edit play.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// play returns one of view.Legal: here, the move that captures the most cards.
func play(view *View) *Move {
	best := view.Legal[0]
	for _, move := range view.Legal {
		if len(move.Captured) > len(best.Captured) {
			best = move
		}
	}
	return best
}

// session plays on one stream, and returns the reason why it ended.
func session(client PlayServiceClient, name, token string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stream, err := client.Play(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token))
	if err != nil {
		return err
	}
	outgoing := []*BotMessage{{Kind: &BotMessage_Ready{Ready: &Ready{Name: name}}}}
	for {
		if len(outgoing) > 0 {
			// After io.EOF, it is Recv that gives the reason.
			if err := stream.Send(&PlayRequest{Messages: outgoing}); err != nil && err != io.EOF {
				return err
			}
		}
		frame, err := stream.Recv()
		if err != nil {
			return err
		}
		outgoing = answers(frame)
	}
}

func answers(frame *PlayResponse) (replies []*BotMessage) {
	for _, message := range frame.Messages {
		switch kind := message.Kind.(type) {
		case *ArenaMessage_Turn:
			move := play(kind.Turn.View)
			reply := &Reply{Id: kind.Turn.Id, Card: move.Card, Captured: move.Captured}
			replies = append(replies, &BotMessage{Kind: &BotMessage_Reply{Reply: reply}})
		case *ArenaMessage_Welcome:
			log.Printf("connected as %q", kind.Welcome.Bot)
		case *ArenaMessage_Fault:
			log.Printf("fault (%s): %q", kind.Fault.Kind, kind.Fault.Detail)
		}
	}
	return replies
}

// worthRetrying is false for the arena's refusals. A proxy that cuts a stream gives Internal,
// Unknown or Canceled, or a bare io.EOF, which counts as Unknown.
func worthRetrying(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Internal, codes.Unknown, codes.Canceled:
		return true
	}
	return false
}

func main() {
	server := flag.String("server", "127.0.0.1:50051", "the arena's host:port")
	name := flag.String("name", "grpc-go", "the bot's name within your team")
	ca := flag.String("ca", "", "use TLS, and trust the certificate in this `file`")
	flag.Parse()

	security := grpc.WithInsecure()
	if *ca != "" {
		trust, err := credentials.NewClientTLSFromFile(*ca, "")
		if err != nil {
			log.Fatal(err)
		}
		security = grpc.WithTransportCredentials(trust)
	}
	connection, err := grpc.Dial(*server, security)
	if err != nil {
		log.Fatal(err)
	}
	for {
		err := session(NewPlayServiceClient(connection), *name, os.Getenv("ARENA_TOKEN"))
		if !worthRetrying(err) {
			log.Fatal(err)
		}
		log.Print("connecting again: ", err)
		time.Sleep(time.Second)
	}
}
