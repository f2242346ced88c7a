# Corbel generated main.tf. Change the Go program, not this file.

resource "aws_acm_certificate" "site" {
  domain_name               = "shop.test"
  subject_alternative_names = ["www.shop.test"]
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "cloudflare_record" "proof" {
  for_each = {
    for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option
  }

  name    = each.value.resource_record_name
  type    = each.value.resource_record_type
  value   = trimsuffix(each.value.resource_record_value, ".")
  zone_id = var.zone_id
}

resource "aws_acm_certificate_validation" "site" {
  certificate_arn         = aws_acm_certificate.site.arn
  validation_record_fqdns = values(cloudflare_record.proof)[*].hostname
}

module "vpc" {
  source = "./modules/vpc"
}

resource "aws_lb" "edge" {
  name            = "edge"
  security_groups = [module.vpc.internal_security_group_id]
  subnets         = module.vpc.public_subnet_ids
}

resource "aws_lb_listener" "tls" {
  certificate_arn   = aws_acm_certificate_validation.site.certificate_arn
  load_balancer_arn = aws_lb.edge.arn
  port              = 443
  protocol          = "HTTPS"

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      message_body = "open"
      status_code  = "200"
    }
  }
}

resource "cloudflare_record" "www" {
  name    = "www"
  type    = "CNAME"
  value   = aws_lb.edge.dns_name
  zone_id = var.zone_id

  depends_on = [aws_lb_listener.tls]
}
