# Corbel generated providers.tf. Change the Go program, not this file.

provider "aws" {
  region = "eu-west-2"
}

provider "kubernetes" {
  cluster_ca_certificate = base64decode(aws_eks_cluster.this.certificate_authority[0].data)
  host                   = aws_eks_cluster.this.endpoint

  exec {
    api_version = "client.authentication.k8s.io/v1beta1"

    args = concat(
      ["eks", "get-token", "--region", "eu-west-2", "--cluster-name"],
      [aws_eks_cluster.this.name],
    )

    command = "aws"
  }
}
